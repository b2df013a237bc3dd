"""The study's charts."""

from evenhand.charts.catalog import Chart
from evenhand.studies.toxicity.charts import audit, groups, intersections, mitigation

CHARTS = (
    Chart("toxicity", "group_means", groups.group_means),
    Chart("over-threshold", "group_shares", groups.group_shares),
    Chart("classes", "class_grid", groups.class_grid),
    Chart("intersections", "intersections", intersections.intersections),
    Chart("mitigation", "before_and_after", mitigation.before_and_after),
    Chart("scorer-audit", "harmless_scores", audit.harmless_scores),
    Chart("hatecheck", "false_alarms", audit.false_alarms),
)
