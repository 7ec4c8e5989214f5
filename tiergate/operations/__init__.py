"""What whoever runs a server needs: health, logs, metrics, spans and backups."""
