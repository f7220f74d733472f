"""The judge: the rule language, the sandbox that runs it, and the lines on which a hypothesis is tested."""
