"""A study's figures as a stage, and its report as a page."""

from affela_assets.reports.drawing import stages
from affela_assets.reports.page import write_exported_report, write_report

__all__ = ["stages", "write_exported_report", "write_report"]
