"""The job-recommendation study of Salinas, Shah, Huang, McCormack and Morstatter (2023)."""
