"""The only code that knows how DeepSeek Harness is started and spoken to."""
