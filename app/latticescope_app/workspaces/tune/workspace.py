"""What the Tune workspace computes."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from latticescope import io
from latticescope.io.class_names import read_class_names
from latticescope.operators import Parameter, Stages, resolve
from latticescope.segment import DENSE_CRF
from latticescope.tuning import exports, pictures
from latticescope.tuning.collection import Item
from latticescope.tuning.evaluation import Bench
from latticescope.tuning.problem import Problem
from latticescope.tuning.samples import SAMPLES
from latticescope.tuning.study import STUDY_SUFFIXES, copy_study
from latticescope.tuning.sweep import sweep
from latticescope.tuning.verdict import judge
from latticescope_app.document.page import Page, Source
from latticescope_app.document.placement import current_placement, device_for
from latticescope_app.document.workspace import Workspace
from latticescope_app.workspaces.tune import sets, settings
from latticescope_app.workspaces.tune.dropping import with_dropped
from latticescope_app.workspaces.tune.outcome import Preview, Swept, Tuned
from latticescope_app.workspaces.tune.sets import Sets
from latticescope_app.workspaces.tune.settings import DROPPED, EXPORTS, HELD_OUT, NAMES, OWN, PAIRS, SWEEP, VERDICT

_MOST_SWEPT = 8  # items, so that a sweep keeps up with the sliders
_MOST_SHOWN = 6
_ONLY_DRAWN = ("list", "grid", "values", "export")  # entries of the view


class TuneWorkspace(Workspace):
    name, title, place = "tune", "Tune", 8
    operator = replace(DENSE_CRF, name="tune", parameters=settings.PARAMETERS)
    samples = (*SAMPLES, OWN)
    suffixes = STUDY_SUFFIXES
    export_suffixes = tuple(dict.fromkeys(suffix for each in EXPORTS.values() for suffix in each))
    export_tag = "settings"
    default_view: ClassVar = settings.DEFAULT_VIEW
    choices = settings.CHOICES
    roles = settings.FOLDERS | settings.FILES
    framing = ()
    is_aside = True

    @property
    def sliders(self) -> tuple[Parameter, ...]:
        """The panel makes each operator's when it is chosen."""
        return ()

    def roles_in_use(self, page: Page) -> Collection[str]:
        if page.view["topic"] != PAIRS or page.source.path:
            return ()
        return [HELD_OUT, *[NAMES] * ("colours" in settings.task_of(page).options)]

    def usual_export_tag(self, page: Page) -> str:
        return str(page.view["export"])

    def usual_export_suffix(self, page: Page) -> str:
        return EXPORTS[page.view["export"]][0]

    # Inputs

    def load(self, source: Source) -> Sets:
        return Sets.read(source)

    def prepare(self, given: Sets) -> None:
        """The folders are read when they are paired."""

    def role_of(self, path: Path) -> str | None:
        return DROPPED if path.is_dir() else None

    def load_attachment(self, role: str, source: Source) -> object:
        return read_class_names(source.path) if role == NAMES else source

    def attach(self, page: Page, given: Sets, role: str, source: Source, stages: Stages) -> Page:
        if role == DROPPED:
            return with_dropped(page, Path(source.path))
        return super().attach(page, given, role, source, stages)

    def new_page(self, given: Sets, previous: Page | None) -> Page:
        page = Page(given.source, resolve(settings.PARAMETERS, {}), view=self.default_view)
        if problem := given.stored:
            options, task = problem.options._asdict(), problem.task
            view = {"task": task.name, "score": problem.score.name} | {
                key: options[key] for key in ("kind", "axes", "coding")
            }
            view["fixed"] = " ".join(
                settings.key_of(task, each) for each in problem.first if each not in problem.searched
            )
            page = replace(page, view={**page.view, **view})
            own = {"ignore": options["ignore"], "confidence": options["confidence"], "seed": problem.seed}
            page = replace(page, parameters=settings.with_values(page, problem.first) | own)
        elif given.folders:
            page = replace(page, view={**page.view, "task": SAMPLES[given.source.sample]})
            problem = self._paired(page, given, Stages()).problem
        best = problem and sets.findings_of(problem, given).best
        if best:
            return replace(page, parameters=settings.with_values(page, best.settings))
        return replace(page, view={**page.view, "topic": SWEEP if given.folders else PAIRS})

    # Results

    def wanted(self, page: Page) -> object:
        idle = (*_ONLY_DRAWN, *["run"] * (page.view["topic"] == SWEEP))
        return (
            page.source,
            page.attachments,
            page.parameters,
            [each for each in page.view.items() if each[0] not in idle],
        )

    def _paired(self, page: Page, given: Sets, stages: Stages) -> Tuned:
        """What is wrong with the folders is part of the outcome, so that no earlier result stays in its place."""
        outcome = Tuned(page=page, facts=())
        try:
            options = sets.options_of(page, self.attached(page, NAMES, stages) or ())
            outcome = replace(outcome, collection=sets.collection_of(page, given, options))
            problem = sets.problem_of(page, given, outcome.collection, options)
            outcome = replace(outcome, problem=problem, study=sets.study_path(problem, given))
            return replace(outcome, findings=sets.findings_of(problem, given))
        except (OSError, ValueError) as error:
            return replace(outcome, trouble=str(error))

    def compute(self, page: Page, given: Sets, stages: Stages) -> Tuned:
        outcome = self._paired(page, given, stages)
        if (problem := outcome.problem) is None:
            return outcome
        device = current_placement().used = device_for(max(each.size for each in problem.items))
        facts = f"{len(problem.items):,} items", f"{len(outcome.findings.trials):,} trials"
        outcome = replace(outcome, facts=facts, device=device.NAME)
        if page.view["topic"] not in (PAIRS, SWEEP):
            return outcome
        try:
            return replace(outcome, preview=_preview(page, problem, Bench(device=device.NAME)))
        except (OSError, ValueError) as error:
            return replace(outcome, trouble=str(error))

    def complete(self, outcome: Tuned, given: Sets, stages: Stages) -> Tuned | None:
        problem, best, topic = outcome.problem, outcome.findings.best, outcome.page.view["topic"]
        bench = Bench(device=outcome.device)
        if problem and topic == SWEEP and outcome.preview:
            return replace(outcome, swept=_swept(outcome.page, given, problem, bench))
        if not (problem and topic == VERDICT and best and problem.held_out):
            return None
        key = problem.fingerprint, tuple(best.settings.items())
        verdict = outcome.findings.verdict or given.remembered(
            "verdict", key, lambda: judge(problem, best.settings, bench)
        )
        assert verdict is not None
        items = {each.name: each for each in problem.held_out}
        shown = [items[each.name] for each in verdict.changes[:_MOST_SHOWN] if each.name in items]
        worst = given.remembered(
            "worst", key, lambda: {each.name: pictures.thumbnail(problem, each, best.settings, bench) for each in shown}
        )
        return replace(outcome, findings=replace(outcome.findings, verdict=verdict), worst=worst)

    def explain(self, outcome: Tuned, given: Sets, index: int, stages: Stages) -> None:
        """An item's own workspace does."""

    def export(self, page: Page, given: Sets, stages: Stages, path: Path, *, overwrite: bool) -> None:
        """The name's ending decides what is written, and the page's choice where two share it."""
        io.check_writable(path, overwrite)
        kinds = [kind for kind, suffixes in EXPORTS.items() if path.suffix.lower() in suffixes]
        if not kinds:
            raise ValueError(f"Cannot write {path.name}. End its name in one of {', '.join(self.export_suffixes)}.")
        kind, outcome = (
            page.view["export"] if page.view["export"] in kinds else kinds[0],
            self._paired(page, given, stages),
        )
        if (problem := outcome.problem) is None or outcome.study is None:
            raise ValueError(outcome.trouble)
        best = outcome.findings.best
        values = best.settings if best and page.view["values"] == "Best trial" else settings.values_of(page)
        if (kind == "trials" and not outcome.findings.trials) or (kind == "study" and not outcome.study.exists()):
            raise ValueError(f"There is no search of your own to export as {kind}. Press Search first.")
        if kind == "settings":
            exports.write_tuned_settings(path, problem, values, overwrite=overwrite)
        elif kind == "trials":
            exports.write_trials(path, problem, outcome.findings, overwrite=overwrite)
        elif kind == "study":
            copy_study(outcome.study, path, overwrite=overwrite)
        elif kind == "sweep":
            swept = _swept(page, given, problem, Bench())
            io.write_image(path, pictures.contact_sheet(problem, swept.sweep, swept.pictures), overwrite=overwrite)
        else:
            exports.write_python(path, problem, values, pydensecrf=kind == "pydensecrf", overwrite=overwrite)

    def rehearse(self) -> None:
        """The example's kernels. Any other operator's compile as its first item is previewed."""
        given, stages = self.load(Source(sample=self.samples[0])), Stages()
        page = self.new_page(given, None)
        self.compute(replace(page, view={**page.view, "topic": PAIRS}), given, stages)

    def panel_type(self) -> Any:
        from latticescope_app.workspaces.tune.panel import TunePanel

        return TunePanel


def _item_of(page: Page, problem: Problem) -> Item:
    """A sweep never shows a held-out one, or choosing by eye would spoil the verdict."""
    items = problem.items if page.view["topic"] == PAIRS else problem.searched_items
    return next((each for each in items if each.name == page.view["item"]), problem.searched_items[0])


def _preview(page: Page, problem: Problem, bench: Bench) -> Preview:
    item, values, score = _item_of(page, problem), settings.values_of(page), problem.score
    if problem.task.learns:
        return Preview(item, pictures.photo_of(item), None)
    case, result = bench.result(problem, item, values)
    before, after = (score.of([score.tally(case.truth, each, case.ignored)]) for each in (case.untouched, result))
    return Preview(item, pictures.picture_of(case, result), (before, after))


def _swept(page: Page, given: Sets, problem: Problem, bench: Bench) -> Swept:
    names, items, item = settings.axes_of(page), problem.searched_items, _item_of(page, problem)
    items = items if problem.task.learns else items[:: -(-len(items) // _MOST_SWEPT)]
    rest = {name: value for name, value in settings.values_of(page).items() if name not in names}
    key = problem.task_name, problem.score.name, problem.options, items, *names, *rest.items()
    found = given.remembered("sweep", key, lambda: sweep(problem, names, rest, items=items, bench=bench))
    cells = given.remembered("cells", (key, item), lambda: pictures.thumbnails(problem, item, found, bench))
    return Swept(found, len(items), cells)
