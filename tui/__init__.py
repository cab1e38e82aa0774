"""The viewer. Nothing else imports textual."""
