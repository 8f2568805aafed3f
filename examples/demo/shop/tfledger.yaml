retry:
  - { match: '409', on: [create], attempts: 4, backoff: 200ms }
resources:
  - target: restapi_object.database
    wait_for: { timeout: 30s, fields: { 'api_data["status"]': ready } }
