"""For tests and measurements: every limit is still counted and checked, at a height that no run reaches."""

HIGH_RATES = dict.fromkeys(
    (
        "messages_per_minute",
        "messages_per_day",
        "address_messages_per_minute",
        "address_messages_per_day",
        "address_sessions_per_hour",
        "assistant_messages_per_minute",
    ),
    10_000_000,
)
HIGH_LIMITS = HIGH_RATES | {
    "turns_at_once": 10_000,
    "daily_budget": 1_000_000,
    "upload_megabytes_per_day": 1_000_000,
}
