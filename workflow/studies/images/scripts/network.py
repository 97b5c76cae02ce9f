from dataclasses import replace

from deferlab.logs import logged
from deferlab.neural.images import Images, write_array
from deferlab.neural.posteriors import train_and_predict, use_one_core
from deferlab.perclass.label_noise import redraw

with logged(snakemake.log[0]):
    use_one_core()
    seed = int(snakemake.wildcards.network_seed)
    share = float(snakemake.wildcards.get("share", 0))
    train = Images.read(snakemake.input.train)
    train = replace(train, labels=redraw(train.labels, train.n_classes, share, seed))
    tests = [Images.read(path) for path in snakemake.input.tests]
    predicted = train_and_predict(train, tests, snakemake.params.recipe, seed)
    for members, path in zip(predicted, snakemake.output, strict=True):
        write_array(members, path)
