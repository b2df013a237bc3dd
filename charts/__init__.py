"""Chart builders: each takes the result of a view for one model and returns a Vega-Lite spec."""
