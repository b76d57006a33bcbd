"""Mirroring the store into MLflow. A study has an experiment of its selections, and one of summaries."""

from featsift.experiments.execution.tracking.connection import ENVIRONMENT, explain, is_server, tracking_uri
from featsift.experiments.execution.tracking.reports import attach_report
from featsift.experiments.execution.tracking.tracker import Tracker

__all__ = ["ENVIRONMENT", "Tracker", "attach_report", "explain", "is_server", "tracking_uri"]
