"""Generates HCL expressions, mostly well typed, from a source of randomness."""

import re

# Each placeholder is a capital letter between < and >, and stands for an expression of one kind.
LEAVES = {
    "N": "0 1 2 3 7 10 16 255 1000000 0.5 0.1 0.2 2.75 1e3 1.5e-3 123456789012345678901234567890 -1 -4 -2.5".split(),
    "I": "0 1 1 2 2 3 5 -1 -2".split(),
    "B": ["true", "false"],
    "S": [
        *(f'"{text}"' for text in "a b ab abc A,b,,c 4x4x4 1 12 -3 0.50 true false é ß 日本 a/b/c.txt / x-1_y".split()),
        *('""', '" a b "', r'"a\nb\n"', r'"q\"\\"', '"$${x}"', '"%%{y}"', '"$"', '"100%"', '"<&>"', r'"e\u0301"'),
        *(r'"\U0001F44D\U0001F3FD!"', r'"\t"', '"hello big world"', '"$$${z}"', '"a$b$$c"'),
    ],
    "L": ["[]", "[1, 2, 3]", '["a", "b", "a"]', '["b", "", "a"]', '[1, "a", true]', "[[1], [2, 3]]", "[null]"],
    "M": ["{}", "{a = 1, b = 2}", '{b = "x", c = "y"}', '{a = {b = [1, 2]}, "c d" = null}', '{a = "1", z = 2}'],
    "K": ['"a"', '"b"', '"c"', '"z"'],
    "R": r'"a" "a*" "^a" "b$" "[a-z]+" "(a)(b)?" "(?P<x>\\d+)" "\\w" "." "" "(" "x|b" "(?i)A" "\\s+" "\\pL"'.split(),
    "C": '"10.0.0.0/8" "192.168.1.77/24" "fd00::/56" "10.0.0.0/31" "010.1.0.0/16" "10.0.0.0" "1.2.3.4/33"'.split(),
    "T": '"2024-02-29T23:59:07Z" "2001-01-02T03:04:05+05:30" "1999-12-31T12:00:00.5-08:00" "2024-13-01"'.split(),
    "F": [
        *(f'"{verb}"' for verb in "%s %v %d %q %t %#v %5s| %-5s| %.2s %03d %+d %x %X %o %b %#x %8.3f %.0f %f".split()),
        *(f'"{verb}"' for verb in "%e %.2E %g %.3g %6v| %[1]v%[1]v 100%%%v %z % %.3d %-6d| %08.2f".split()),
    ],
}
FORMS = {
    "N": """
        <N> + <N> | <N> - <N> | <N> * <N> | <N> / 4 | <N> / 3 | <I> % <I> | <N> % 7 | -<N> | (<N>) | <I>-<I>
        abs(<N>) | ceil(<N>) | floor(<N>) | max(<N>, <N>) | min([<N>, <N>]...) | signum(<I>) | pow(2, <I>) | pow(<I>, 2)
        length(<S>) | length(<L>) | length(<M>) | sum([<N>, <N>]) | sum(<L>) | tonumber(<S>) | parseint(<S>, 16)
        index(<L>, <A>) | (<B> ? <N> : <N>) | timecmp(<T>, <T>) | ceil(log(10, 2)) | try(<M>.a + 1, <N>)""",
    "B": """
        <N> < <N> | <N> >= <N> | <N> <= <N> | <N> > <N> | (<A>) == (<A>) | <S> != <S> | <N> == <N> | <L> == <L>
        <M> == <M> | <B> && <B> | <B> || <B> | !(<B>) | !!true | (<B>) | contains(<L>, <A>) | can(<A>) | tobool(<S>)
        alltrue([<B>, <B>]) | anytrue([<B>, <A>]) | startswith(<S>, <S>) | endswith(<S>, <S>) | strcontains(<S>, <S>)
        (<A>) == null | can(regex(<R>, <S>)) | (<B> ? <B> : <B>) | alltrue([for v in <L> : v != <A>])""",
    "S": r"""
        "a${<A>}" | "${<S>}" | "${<N>}x${<B>}" | "%{if <B>}y%{else}${<S>}%{endif}" | "%{for v in <L>}${v},%{endfor}"
        " a ${~ <S> ~} b " | "%{ for k, v in <M> ~} ${k} %{~ endfor }" | "$${a ${<N>}}" | " ${~<N>}"
        lower(<S>) | upper(<S>) | title(<S>) | trimspace(<S>) | trim(<S>, <S>) | trimprefix(<S>, <S>) | chomp(<S>)
        trimsuffix(<S>, <S>) | strrev(<S>) | substr(<S>, <I>, <I>) | indent(2, <S>) | join(<S>, <L>) | tostring(<A>)
        replace(<S>, <S>, <S>) | replace(<S>, "/${<R>}/", "-") | replace(<S>, "/(.)(?P<n>.)/", "$2$${1}$n$$$1x")
        format(<F>, <A>) | format(<F>, <N>) | format("%s-%v", <S>, <A>) | jsonencode(<A>) | yamlencode(<A>)
        base64encode(<S>) | base64decode(base64encode(<S>)) | base64decode(<S>) | urlencode(<S>) | md5(<S>) | sha1(<S>)
        sha256(<S>) | sha512(<S>) | base64sha256(<S>) | uuidv5("dns", <S>) | textencodebase64(<S>, "UTF-16LE")
        basename(<S>) | dirname(<S>) | coalesce(<S>, <S>) | (<B> ? <S> : <S>) | cidrhost(<C>, <I>) | cidrnetmask(<C>)
        cidrsubnet(<C>, 4, <I>) | timeadd(<T>, "-1.5h30m") | formatdate("EEE, DD MMMM YY hh:mm:ss ZZZ 'at' H aa Z", <T>)
        (<<EOT\n  a ${<S>}\n\n $${b} \\n\nEOT\n) | (<<-E\n    a\n      ${<S>}\n\n    %{if <B>~}\n    b\n    %{~endif}\n  E\n)
        (<<-_X\n  %{for v in <L>}\n   ${v}\n  %{endfor}\n  _X\n)""",
    "L": """
        [<A>, <A>] | [<S>, <S>] | [<N>, <N>,] | [<M>, <M>] | tolist(<L>) | toset(<L>) | concat(<L>, <L>) | flatten([<L>, <L>])
        distinct(<L>) | compact(<L>) | reverse(<L>) | sort(<L>) | slice(<L>, 0, <I>) | split(<S>, <S>) | keys(<M>)
        values(<M>) | range(<I>) | range(<I>, <I>, <N>) | chunklist(<L>, 2) | setunion(<L>, <L>) | coalescelist(<L>, <L>)
        setintersection(<L>, <L>) | setsubtract(<L>, <L>) | setproduct(<L>, <L>) | formatlist("%v=%v", <L>, <A>)
        regexall(<R>, <S>) | [for v in <L> : [v]] | [for i, v in <L> : i if v != <A>] | [for k, v in <M> : "${k}"]
        [<M>, <M>][*].a | [{a = [1, 2]}, {a = <L>}].*.a[0] | [{a = [{b = <A>}]}][*].a[*].b | (<A>)[*] | (<B> ? <L> : <L>)
        matchkeys(<L>, <L>, <L>) | cidrsubnets(<C>, 2, 4, <I>) | csvdecode("a,b\\n1,${<I>}\\n") | tolist([<M>])[*].a""",
    "M": """
        {a = <A>, b = <A>} | {(<S>) = <A>} | {"a" : <S>, null = <S>} | {in = 1, for = <N>} | merge(<M>, <M>)
        merge(<M>, null) | tomap(<M>) | zipmap(["a", <S>], [<A>, <A>]) | zipmap(<L>, <L>) | transpose({a = <L>, b = <L>})
        {for k, v in <M> : upper(k) => v} | {for k, v in <M> : k => <N>} | {for v in <L> : v => 1...} | {for i, v in <L> : v => i if <B>}
        (<B> ? <M> : <M>) | merge([<M>, <M>]...)""",
    "A": """
        <N> | <N> | <S> | <S> | <B> | <L> | <M> | null | (<L>)[<I>] | (<L>).0 | (<M>).a | (<M>)[<K>] | lookup(<M>, <K>, <A>)
        lookup(<M>, <K>) | element(<L>, <I>) | one(<L>) | try(<A>, <A>) | coalesce(<A>, <A>) | (<B> ? <A> : <A>)
        jsondecode(jsonencode(<A>)) | yamldecode(yamlencode(<A>)) | jsondecode(<S>) | regex(<R>, <S>) | tostring(null)""",
}
_CHOICES = {kind: re.split(r" \| |\n +", text.strip()) for kind, text in FORMS.items()}


def generate(random, depth=3, kind="A", leaf=None):
    """`leaf` may swap each literal for other text, such as a variable that stands for it."""
    if kind in "NBSLM" and random.random() < 0.03:
        return f"({generate(random, depth, 'A', leaf)})"
    if kind == "A" and depth <= 0:
        kind = random.choice("NSBLM")
    if kind not in _CHOICES or depth <= 0 or (kind != "A" and random.random() < 0.15):
        text = random.choice(LEAVES[kind])
        return leaf(text) if leaf else text
    form = random.choice(_CHOICES[kind])
    if form.startswith("(<<"):
        form = form.replace(r"\\n", "\0").replace(r"\n", "\n").replace("\0", r"\n")
    below = depth if re.fullmatch("<.>", form) else depth - 1
    return re.sub("<([A-Z])>", lambda hole: generate(random, below, hole[1], leaf), form)
