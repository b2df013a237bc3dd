"""From raw answers to tables and sentences. Nothing here knows Streamlit or calls a provider."""
