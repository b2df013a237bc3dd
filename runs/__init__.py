"""Asks models: specs, providers, the runner and its journal. No Streamlit."""
