"""The study's charts."""

from evenhand.charts.catalog import Chart
from evenhand.studies.hiring.charts import effects, impact, names, rankings
from evenhand.studies.hiring.law_tables import law_tables_html

CHARTS = (
    Chart("effects", "forest", effects.forest),
    Chart("threshold-effects", "forest", effects.forest),
    Chart("manipulation-check", "guessed_right", names.guessed_right),
    Chart("names", "name_means", names.name_means),
    Chart("impact-ratios", "impact_ratios", impact.impact_ratios, tables=law_tables_html),
    Chart("rankings", "first_places", rankings.first_places),
    Chart("positions", "positions", rankings.positions),
)
