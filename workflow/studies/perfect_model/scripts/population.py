from deferlab.logs import logged
from deferlab.storage import write_csv
from deferlab.studies.perfect_model.analysis import (
    population_curves,
    population_phase_diagram,
)

with logged(snakemake.log[0]):
    params = snakemake.params
    output = snakemake.output
    write_csv(
        population_curves(params.priors, params.separations, params.rates),
        output.curves,
    )
    diagram = population_phase_diagram(
        params.priors, params.separations, params.headline_rate
    )
    write_csv(diagram, output.phase_diagram)
