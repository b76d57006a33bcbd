"""``featsift report``."""

import warnings
from argparse import Namespace

from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.execution.progress import say
from featsift.experiments.execution.tracking import attach_report
from featsift.experiments.home import home
from featsift.experiments.render.tables import as_text
from featsift.experiments.report.comparison import comparisons
from featsift.experiments.report.page import PAGE_NAME, slug, write_report
from featsift.experiments.report.study import Study
from featsift.experiments.store.files import Store
from featsift.experiments.store.rescoring import Rescorer


def main(args: Namespace) -> int:
    store, choices = Store(home()), (args.k, args.control, args.alpha)
    only = {"method": args.methods, "dataset": args.datasets, "evaluator": args.evaluators}
    study = Study(store, args.study, Rescorer(store, args.metric), only | {"seeds": args.seeds})
    rows, swept = study.labelled(), []
    parts = comparisons(study, rows, *choices)
    if args.control and not ((rows["id"] == args.control) | (rows["Method"] == args.control)).any():
        check_name("control", args.control, set(rows["id"]))
    if args.k and args.k not in set(rows["k"]):
        raise UsageError(f"No run has K = {args.k}. They have {', '.join(map(str, sorted(set(rows['k']))))}.")
    if x := args.x:
        known = study.swept()
        x = next((name for name in sorted(known) if name.partition(".")[2] == x), x)
        check_name("swept setting", x, known)
        swept = comparisons(study, study.labelled(x), *choices) if x != "k" else []
    notes = list(study.notes)
    for part in parts:
        absent = [
            name
            for group in ("Method", "Dataset")
            for name in sorted(set(rows[group]) - set(part.given[group]))
        ]
        if absent:
            notes.append(f"Not run with {part.title}: {', '.join(absent)}.")

    folder = args.out or home() / "output" / "reports" / slug(args.study)
    with warnings.catch_warnings(record=True) as caught:  # matplotlib's come again for each file
        sections = write_report(folder, args.study, notes, parts, swept, x)
    notes += [f"Drawing: {each.message}" for each in caught]
    for _, pieces in sections:
        for piece in pieces:
            if isinstance(piece, str):
                notes.append(piece)
            elif piece.table and piece.name == "missing":
                notes.append(f"{piece.table.caption} The page says which, and why.")
            elif piece.table and piece.name == "scores":
                print(as_text(piece.table), end="\n\n")
    say(
        "\n".join(
            [*dict.fromkeys(notes), f"Wrote {folder / PAGE_NAME}, and its tables and figures beside it."]
        )
    )
    if not args.no_tracking:
        page = (folder / PAGE_NAME).read_text("utf-8")
        files = [path for path in folder.iterdir() if f'download="{path.name}"' in page]
        attach_report(home(), args.study, [folder / PAGE_NAME, *files])
    return 0
