"""A distributed job at a glance: its hosts, ranks by state, metrics, anomalies and network."""
