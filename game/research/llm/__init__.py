"""Language-model players: providers, retries and reply parsing. This package does not import Django.

A Strips turn is `json_seat.decide_move`. A Cards step is `tool_seat.request_reply`, followed by `assess_play` and
`execute_tool_calls`.
"""
