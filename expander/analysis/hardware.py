"""GKE's rules for slices, which not even a plan checks, and the requirements that a blueprint states."""

import re

from expander import codes
from expander.accelerators.catalog import Accelerator
from expander.accelerators.topology import Slice, parse_topology
from expander.analysis.pools import COUNT, FLEX_START, MACHINE, OTHER_SIZES, Pools, Topology, is_pool, leniently, member
from expander.analysis.tally import Tally
from expander.blueprint.model import Requirement
from expander.diagnostics import Collector, Fault
from expander.graph.wiring import WiredModule
from expander.hcl import numbers
from expander.hcl.values import NUMBER, Null, Unknown, is_number

_POLICY_INPUT = re.compile(r"(?:workload|placement|resource)_polic(?:y|ies)(?:_name|_id)?")


class HardwareRules:
    def __init__(self, pools: Pools, tally: Tally, collector: Collector) -> None:
        self._pools, self._tally, self._collector = pools, tally, collector

    def run(self) -> None:
        for module in self._pools.wiring.modules.values():
            if module.located:
                self._check_listed(module)
                if is_pool(module):
                    self._check_pool(module)
                if module.written.requires:
                    self._check_requirement(module, module.written.requires)

    def _check_listed(self, module: WiredModule) -> None:
        pools, name = self._pools, self._pools.machine_type(module)
        if (
            isinstance(name, str)
            and not pools.machine(module)
            and pools.catalogs[module.id].looks_like_accelerator(name)
        ):
            lost = "its accelerators and its node count are" if is_pool(module) else "its accelerators are"
            message = f"`{name}` is not in the catalogue, so {lost} not worked out"
            self._collector.report(codes.UNLISTED_MACHINE, message, pools.place(module, MACHINE))

    def _check_pool(self, module: WiredModule) -> None:
        pools, place = self._pools, module.written.span
        machine, topology = pools.machine(module), pools.topology(module)
        is_tpu = machine is not None and machine.kind == "tpu"
        if topology is None:
            if is_tpu and not self._is_sized(module):
                message = f"`{module.id}` has TPUs but no topology, so no node count is derived and it will autoscale"
                self._collector.report(codes.NO_NODE_COUNT, message, place)
            return
        for value in (pools.machine_type(module), topology.value if is_tpu else None):
            if isinstance(value, Unknown):
                self._tally.doubt(module.id, "slice shape", place, value)
                return
        if not isinstance(topology.value, str):
            return
        try:
            parse_topology(topology.value)
            found = pools.catalogs[module.id].slice(machine, topology.value) if machine and is_tpu else None
        except Fault as fault:
            self._tally.count(False)
            self._collector.add(fault.at(pools.place_of_topology(topology)))
            return
        if found and machine:
            if objection := found.objection:
                related = [(pools.place(module, MACHINE), f"the machine type of `{module.id}`")]
                place = pools.place_of_topology(topology)
                self._collector.add(Fault(objection.code, objection.message, place, objection.hint, related=related))
            if self._tally.count(not found.objection or found.objection.severity != "error"):
                self._check_slice(module, machine, topology, found)

    def _is_sized(self, module: WiredModule) -> bool:
        pools = self._pools
        return pools.flag(module, FLEX_START) is not False or any(
            pools.is_given(module, name) for name in (COUNT, *OTHER_SIZES)
        )

    def _check_slice(self, module: WiredModule, machine: Accelerator, topology: Topology, found: Slice) -> None:
        pools, report = self._pools, self._collector.add
        related = [(pools.place_of_topology(topology), "the topology")]
        at_topology = pools.place(module, topology.node.name if topology.node.module == module.id else MACHINE)
        if found.nodes == 1:
            # Such a pool may hold any number of nodes, each a slice of its own.
            message = f"`{module.id}` is a single-host pool ({found.topology}), but is given a topology policy"
            report(Fault(codes.SINGLE_HOST_POLICY, message, at_topology, related=related))
            return
        count = leniently(pools.input(module.id, COUNT), NUMBER)
        if isinstance(count, Unknown):
            self._tally.doubt(module.id, "node count", pools.place(module, COUNT), count)
        elif is_number(count) and not self._tally.count(count in (0, found.nodes)):
            arithmetic = f"{found.topology} is {found.chips} chips, which make {found.nodes} nodes of {machine.name}"
            message = f"`{module.id}` asks for {numbers.to_text(count)} nodes, but {arithmetic}"  # type: ignore[arg-type]
            hint = f"The count is for one slice: set {found.nodes} or 0, or remove it to have it worked out."
            report(Fault(codes.WRONG_NODE_COUNT, message, pools.place(module, COUNT), hint, related=related))
        elif not self._is_sized(module):
            message = f"`{module.id}` sets its count to null, so this slice of {found.nodes} nodes will autoscale"
            report(
                Fault(
                    codes.NO_NODE_COUNT, message, pools.place(module, COUNT), "Remove the setting.", severity="warning"
                )
            )
        needs_policy = pools.catalogs[module.id].row("products", machine.product).get("needs_workload_policy")
        if needs_policy and not self._tally.count(self._has_policy(module, topology)):
            message = f"`{module.id}` is a multi-host {machine.product} pool with no workload policy"
            report(Fault(codes.MISSING_WORKLOAD_POLICY, message, at_topology))

    def _has_policy(self, module: WiredModule, topology: Topology) -> bool:
        values = [self._pools.input(module.id, name) for name in module.inputs if _POLICY_INPUT.fullmatch(name)]
        if not values:
            # The module has no way to name one, so only a topology from another module speaks for a policy.
            sources = self._pools.graph.sources(topology.node)
            return topology.node.module != module.id or any(source.kind == "output" for source in sources)
        names = [member(value, "name") if isinstance(value, dict) and "name" in value else value for value in values]
        return any(not isinstance(name, Null | dict) and name not in ("", ()) for name in names)

    def _check_requirement(self, module: WiredModule, wanted: Requirement) -> None:
        try:
            vendor = wanted.vendor and self._pools.catalogs[module.id].vendor_named(wanted.vendor)
        except Fault as fault:
            self._collector.add(fault.at(wanted.span))
            return
        kinds: list[str | None] = [kind for kind in ("gpu", "tpu") if getattr(wanted, kind)]
        for kind in kinds or [None] * bool(vendor or wanted.min_count):
            least = wanted.min_count or 1
            what = " ".join(filter(None, (f"at least {least}", vendor, kind.upper() if kind else "accelerator")))
            verdict = self._has(module, kind, vendor, least)
            if isinstance(verdict, Unknown):
                self._tally.doubt(module.id, "requirement", wanted.span, verdict)
                code, outcome = codes.REQUIREMENT_UNCONFIRMED, f"that cannot be confirmed: {verdict.reason}"
            elif not self._tally.count(verdict is None):
                code, outcome = codes.REQUIREMENT_UNMET, f"that hardware is absent: {verdict}"
            if verdict is not None and getattr(verdict, "cause", "apply") == "apply":
                related = [(self._pools.place(module, MACHINE), "the machine type")]
                message = f"`{module.id}` requires {what} in each VM, but {outcome}"
                self._collector.add(Fault(code, message, wanted.span, related=related))

    def _has(self, module: WiredModule, kind: str | None, vendor: str | None, least: int) -> str | Unknown | None:
        """None if the module has such devices; else what it has instead, or why that cannot be told."""
        pools, name = self._pools, self._pools.machine_type(module)
        machine, attached = pools.machine(module), pools.attached(module)
        if not isinstance(name, str):
            return Unknown("the module has no machine type") if name is None else name
        if machine is None:
            return Unknown(f"`{name}` is not in the catalogue")
        devices = [(machine, machine.count or 0)]
        if not machine.count:
            if isinstance(attached, Unknown):
                return attached
            for one in attached:
                if one.product is None:
                    return Unknown(f"the attached `{one.type}` is not in the catalogue")
                family = pools.catalogs[module.id].row("products", one.type).get("attaches_to")
                # A custom type with no family in front is an N1.
                if family != re.sub("^custom$", "n1", name.lower().partition("-")[0]):
                    return f"{one.type} cannot be attached to {name}"
                devices.append((one.product, one.devices))
        fitting = sum(count for one, count in devices if kind in (None, one.kind) and vendor in (None, one.vendor))
        has = ", ".join(f"{count} {one.vendor} {one.product}" for one, count in devices if count)
        return None if fitting >= least else f"{name} has {has or 'no accelerator, and none is attached'}"
