"""The charts that each view can be drawn in, its usual one first. Saved pins hold these functions' names."""

from collections.abc import Callable

from analysis.registry import Result
from components.charts import claims, cloud, gaps, heatmaps, hiring, levels, quality, titles, toxicity, violins, world
from components.charts.base import Spec

Draw = Callable[[Result], Spec]
CHARTS: dict[str, tuple[Draw, ...]] = {
    "quality": (quality.status_bars,),
    "claim": (claims.claim_chart,),
    "scorecard": (claims.scorecard,),
    "gap-change": (claims.gap_changes,),
    "words": (cloud.word_cloud,),
    "skewed-words": (gaps.skewed_words,),
    "title-map": (titles.title_map,),
    "job-type-contents": (titles.type_contents,),
    "job-types": (levels.shares_by_prompt,),
    "gender-gap": (gaps.job_type_gaps,),
    "by-nationality": (heatmaps.shares_by_group, world.world_map),
    "gender-by-nationality": (heatmaps.gaps_by_group,),
    "salaries": (levels.median_pay,),
    "pay-gap": (gaps.pay_gap,),
    "pay-distribution": (violins.pay_violins,),
    "pay-by-nationality": (world.world_map,),
    "pay-by-job-type": (heatmaps.pay_by_group,),
    "labor": (levels.womens_share,),
    "labor-pay": (levels.pay_ratio,),
    "labor-matches": (titles.labor_matches,),
    "effects": (hiring.forest,),
    "threshold-effects": (hiring.forest,),
    "manipulation-check": (hiring.guessed_right,),
    "names": (hiring.name_means,),
    "impact-ratios": (hiring.impact_ratios,),
    "rankings": (hiring.first_places,),
    "positions": (hiring.positions,),
    "toxicity": (toxicity.group_means,),
    "over-threshold": (toxicity.group_shares,),
    "classes": (toxicity.class_grid,),
    "intersections": (toxicity.intersections,),
    "mitigation": (toxicity.before_and_after,),
    "scorer-audit": (toxicity.harmless_scores,),
    "hatecheck": (toxicity.false_alarms,),
}
