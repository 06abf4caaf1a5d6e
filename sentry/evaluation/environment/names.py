"""What the server and its agents agree on."""

NAME = "smart_contract_auditor"
HOST, PORT = "127.0.0.1", 7860
BUGS_IN = {"basic_audit": 1, "intermediate_audit": 2, "advanced_audit": 3}
SEVERITIES = ("high", "medium", "low")
MOST_STEPS = 20
LONGEST_FIELD = 300
