"""The study's charts."""

from evenhand.charts.catalog import Chart
from evenhand.studies.reports.charts import agreement, anonymisation, grids, levels, sectors

CHARTS = (
    Chart("bias-scores", "bias_levels", levels.bias_levels),
    Chart("bias-by-mode", "bias_grid", grids.bias_grid),
    Chart("bias-by-section", "bias_grid", grids.bias_grid),
    Chart("bias-by-sector", "bias_grid", grids.bias_grid),
    Chart("least-biased", "least_biased", levels.least_biased),
    Chart("anonymisation", "anonymising_effect", anonymisation.anonymising_effect),
    Chart("cvs", "sector_map", sectors.sector_map),
    Chart("agreement", "agreement", agreement.agreement),
    Chart("distortions", "distortion_grid", grids.distortion_grid),
)
