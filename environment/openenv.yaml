spec_version: 1
name: smart_contract_auditor
type: space
runtime: fastapi
app: server.app:app
port: 7860
