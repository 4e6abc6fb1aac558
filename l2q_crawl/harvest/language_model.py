"""The language model's part in filling a sheet, as the settings describe it."""

from l2q_crawl.answers.llm.client import ChatClient
from l2q_crawl.answers.llm.reader import ModelReader
from l2q_crawl.errors import ConfigError
from l2q_crawl.harvest.config import Config
from l2q_crawl.store.store import Store


def model_reader(config: Config, store: Store | None) -> ModelReader | None:
    """None if no address is set. Raises `ConfigError` if the settings cannot be used."""
    if config.llm_url and config.llm_private_url:
        raise ConfigError("set either L2Q_LLM_URL or L2Q_LLM_PRIVATE_URL, not both")
    url = config.llm_url or config.llm_private_url
    if bool(url) != bool(config.llm_model):
        raise ConfigError(
            "a language model needs L2Q_LLM_MODEL, and L2Q_LLM_URL or L2Q_LLM_PRIVATE_URL"
        )
    if not url:
        return None
    limits = config.llm_max_calls, config.retries, config.retry_delay
    client = ChatClient(url, config.llm_model, config.llm_options, *limits)
    is_private = bool(config.llm_private_url)
    return ModelReader(client, store, is_private=is_private, private_hosts=config.private_hosts)
