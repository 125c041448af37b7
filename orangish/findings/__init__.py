"""From a raw export to the few findings that hold, and those as text, a report and files."""

from orangish.findings.discovery import discover
from orangish.findings.finding import Finding
from orangish.findings.findings import Findings
from orangish.findings.section import Section

__all__ = ["Finding", "Findings", "Section", "discover"]
