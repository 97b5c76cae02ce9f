from pathlib import Path

from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.selective.comparison import compare_methods
from deferlab.selective.curves import rejection_curves
from deferlab.selective.methods import COMPARED, PROPOSED, Method, named_methods
from deferlab.storage import write_csv

with logged(snakemake.log[0]):
    settings = snakemake.params.settings
    pooled = Predictions.read(snakemake.input[0])
    added = [Method(**entry) for entry in settings.get("added", [])]
    for path in snakemake.output:
        name = Path(path).stem
        if name == "curves":
            table = rejection_curves(
                pooled, rates=settings["rates"], methods=[*COMPARED, *added]
            )
        elif name == "asymmetry":
            # Its test takes longer to import than the curves take to compute.
            from deferlab.selective.asymmetry import asymmetry

            table = asymmetry(pooled, settings["bins"])
        else:
            # Added methods have their own table, so they change no support or p of the
            # paper's.
            reference = settings.get("reference", PROPOSED)
            names = [method.name for method in added]
            if name == "areas" or reference != PROPOSED:
                names = [*COMPARED, *names]
            table = compare_methods(
                pooled,
                resamples=settings["resamples"],
                seed=settings["seed"],
                rates=settings["rates"],
                methods=named_methods(names, settings.get("added", [])),
                reference=reference,
            )
        write_csv(
            table.assign(dataset=snakemake.wildcards.dataset, tau=pooled.tau), path
        )
