"""Put documents into a SKOS taxonomy."""

import os

# OpenVINO, NNCF and the hub client report usage unless told otherwise before their first import.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
