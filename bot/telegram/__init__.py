"""The Telegram adapter: a standalone bot (serve) and a guest in other bots (plugin)."""
