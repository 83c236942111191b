"""The auditor's report: one HTML page that holds signed events, checks them and shows them."""
