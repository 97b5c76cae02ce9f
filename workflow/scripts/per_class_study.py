from pathlib import Path

from deferlab.data.dataset import Dataset
from deferlab.ensemble.pooling import read_members
from deferlab.logs import logged
from deferlab.perclass.cohort import cohort_scores
from deferlab.perclass.study import study
from deferlab.selective.bootstrap import Bootstrap
from deferlab.storage import write_parquet

with logged(snakemake.log[0]):
    params, dataset = snakemake.params, Dataset.read(snakemake.input.data)
    scores = cohort_scores(dataset, read_members(snakemake.input.members))
    write_parquet(scores, snakemake.output.scores)
    bootstrap = Bootstrap(params.resamples, params.bootstrap_seed, scores.get("group"))
    tables = study(scores, scores["label"].to_numpy(), dataset.critical, bootstrap, params.rates)
    tables.write(Path(snakemake.output.scores).parent)
