class RequestError(Exception):
    """A rejected request. `detail` tells the user what to do instead, and `status` is the HTTP status."""

    def __init__(self, code: str, detail: str, status: int = 409) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.status = status

    def __reduce__(self) -> tuple[type[RequestError], tuple[str, str, int]]:
        """Pickle all three arguments, so that a worker process can raise one."""
        return RequestError, (self.code, self.detail, self.status)
