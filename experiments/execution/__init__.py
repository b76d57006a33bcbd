"""Computing what the store lacks, and mirroring it to MLflow."""
