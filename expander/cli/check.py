"""`expander check`."""

import os
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

import expander
from expander.cli.options import PATH, allow_unset_option, blueprint_options, format_option
from expander.cli.streams import emit, progress

# Below this, starting workers costs more than they save.
_FEWEST_FOR_WORKERS = 6


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@format_option("text", "json", "sarif", "github")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@allow_unset_option
@click.option("-v", "--verbose", is_flag=True, help="List the rules that could not be decided, with the reasons.")
@blueprint_options
def check(paths: tuple[str, ...], form: str, strict: bool, verbose: bool, **options: Any) -> None:
    """Check blueprints, or all those in folders. Writes nothing."""
    from expander.api.batch import combined, find_blueprints
    from expander.render import reports

    blueprints, notes = find_blueprints(paths)
    with click.progressbar(
        _reports(blueprints, options),
        length=len(blueprints),
        label="Checking",
        file=sys.stderr,
        hidden=len(blueprints) < 2 or not sys.stderr.isatty(),
    ) as results:
        report = combined(list(results), notes)
    found, facts = report.diagnostics, (report.summary, len(blueprints), verbose)
    if form == "json":
        emit(reports.as_json(found, *facts))
    elif form == "sarif":
        emit(reports.as_sarif(found, expander.__version__))
    else:
        lines = map(reports.as_github, found) if form == "github" else (reports.as_text(one) + "\n" for one in found)
        emit("".join(lines))
    if form != "json":
        click.echo(reports.summary_text(found, *facts), nl=False, err=form != "text")
    if not report.ok or (strict and any(one.severity == "warning" for one in found)):
        click.get_current_context().exit(1)


def _reports(blueprints: Sequence[Path], options: dict[str, Any]) -> "Iterator[expander.Report]":
    check_one = partial(expander.check, progress=progress, **options)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(blueprints) * 2 // _FEWEST_FOR_WORKERS)
    if workers < 2:
        yield from map(check_one, blueprints)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(workers) as pool:
        yield from pool.map(check_one, blueprints)
