"""myna web: the admin's page and the HTTP API. Nothing else imports it."""
