"""What OpenCode and pi share: each speaks to many providers, and names a model `provider/id`."""

from collections.abc import Mapping

from treadle.hosts.headless.base import sent_to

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


def split(model: str | None) -> tuple[str, str]:
    """The provider whose API and key a base URL goes with, and the model's own id if any."""
    provider, slash, name = (model or "").partition("/")
    return (provider, name) if slash else ("anthropic", provider)


def billing(title: str, environment: Mapping[str, str], base_url: str | None) -> str:
    keys = " or ".join(filter(environment.get, KEYS))
    login = f"{title}'s own login"
    payer = f"{login} or the API key in {keys}, by the model's provider" if keys else login
    return sent_to(payer, base_url)
