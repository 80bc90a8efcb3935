"""What OpenCode and pi share: each speaks to many providers, and names a model `provider/id`."""

from collections.abc import Mapping, Sequence

from treadle.hosts.headless.base import Request, sent_to

KEYS = (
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
_KEYS_OF = {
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
"""By provider, where that is not just NAME_API_KEY."""


def split(model: str | None) -> tuple[str, str]:
    """The provider whose API and key a base URL goes with, and the model's own id if any."""
    provider, slash, name = (model or "").partition("/")
    return (provider, name) if slash else ("anthropic", provider)


def keys(model: str | None) -> Sequence[str]:
    provider = split(model)[0]
    return _KEYS_OF.get(provider, (f"{provider.upper().replace('-', '_')}_API_KEY",))


def key_for_base_url(request: Request) -> str | None:
    """The variable, set or not, that takes the place of a stored login.

    None for a provider of the user's own making, whose key is in the host's settings.
    """
    names = keys(request.model)
    return request.first_set(names) or (names[0] if names[0] in KEYS else None)


def billing(title: str, environment: Mapping[str, str], base_url: str | None) -> str:
    found = " or ".join(filter(environment.get, KEYS))
    if base_url:
        return sent_to(
            f"the API key in {found}, by the model's provider" if found else "no key", base_url
        )
    login = f"{title}'s own login"
    return f"{login} or the API key in {found}, by the model's provider" if found else login
