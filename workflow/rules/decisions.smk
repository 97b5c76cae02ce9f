# From a cohort to a decision: its fitted model, its external validation, and a clinician's page.
