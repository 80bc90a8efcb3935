"""API keys and billing for OpenCode and pi, which name a model as `provider/id`."""

from collections.abc import Mapping, Sequence

from treadle.hosts.headless.base import LaunchRequest, append_destination

KEY_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "OPENAI_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "OPENROUTER_API_KEY",
    "OPENCODE_API_KEY",
    "AI_GATEWAY_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "CEREBRAS_API_KEY",
    "DEEPSEEK_API_KEY",
    "FIREWORKS_API_KEY",
    "GROQ_API_KEY",
    "KIMI_API_KEY",
    "MINIMAX_API_KEY",
    "MISTRAL_API_KEY",
    "MOONSHOT_API_KEY",
    "XAI_API_KEY",
    "ZAI_API_KEY",
)
_KEYS_BY_PROVIDER = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN"),
    "google": ("GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
    "azure": ("AZURE_OPENAI_API_KEY",),
    "azure-openai-responses": ("AZURE_OPENAI_API_KEY",),
    "kimi-coding": ("KIMI_API_KEY",),
    "moonshotai": ("MOONSHOT_API_KEY",),
    "openai-codex": ("OPENAI_API_KEY",),
    "vercel": ("AI_GATEWAY_API_KEY",),
    "vercel-ai-gateway": ("AI_GATEWAY_API_KEY",),
}
"""Each provider's key variables, where that is not just NAME_API_KEY."""


def split_model(model: str | None) -> tuple[str, str]:
    """Split a model's name into its provider and its own id, which may be empty.

    The provider decides which API and key a base URL goes with.
    """
    provider, slash, name = (model or "").partition("/")
    return (provider, name) if slash else ("anthropic", provider)


def key_variables(model: str | None) -> Sequence[str]:
    """Return the variables that may hold the key for a model's provider."""
    provider = split_model(model)[0]
    return _KEYS_BY_PROVIDER.get(provider, (f"{provider.upper().replace('-', '_')}_API_KEY",))


def key_for_base_url(request: LaunchRequest) -> str | None:
    """Return the key variable, set or not, that replaces a stored login.

    None for a user-defined provider, whose key is in the host's settings.
    """
    names = key_variables(request.model)
    return request.first_set_variable(names) or (names[0] if names[0] in KEY_VARIABLES else None)


def describe_billing(title: str, environment: Mapping[str, str], base_url: str | None) -> str:
    keys = " or ".join(filter(environment.get, KEY_VARIABLES))
    if base_url:
        return append_destination(
            f"the API key in {keys}, by the model's provider" if keys else "no key", base_url
        )
    login = f"{title}'s own login"
    return f"{login} or the API key in {keys}, by the model's provider" if keys else login
