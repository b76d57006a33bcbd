"""``featsift report``."""

from argparse import Namespace

from featsift.experiments.execution.progress import say
from featsift.experiments.execution.tracking import attach_report
from featsift.experiments.home import home
from featsift.experiments.render.style import Style
from featsift.experiments.report.making import CHOICES, make_report
from featsift.experiments.report.page import slug
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.files import Store
from featsift.experiments.store.rescoring import Rescorer


def main(args: Namespace) -> int:
    Catalog(args.config_dir)  # which reads the user's metrics
    store, folder = Store(home()), args.out or home() / "output" / "reports" / slug(args.study)
    choices = {name: getattr(args, name) for name in CHOICES}
    style = Style.from_options(vars(args))
    report = make_report(store, args.study, Rescorer(store, args.metric), folder, style, **choices)
    for table in report.scores:
        print(table, end="\n\n")
    say("\n".join([*report.notes, f"Wrote {report.page}, and its tables and figures beside it."]))
    if not args.no_tracking:
        attach_report(home(), args.study, [report.page, *report.files])
    return 0
