"""The keys from which a run's label `subject` is taken. To redact one of them is to redact that label."""

RECORD_KEYS = ("customer_id", "customerId", "user_id", "userId", "end_user_id", "safety_identifier")
PERSON_KEYS = ("customer", "user")
ALL_KEYS = (*RECORD_KEYS, *PERSON_KEYS, "user.id", "enduser.id", "enduser.pseudo.id", "langfuse.user.id")
