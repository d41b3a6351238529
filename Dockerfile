FROM python:3.11-slim-bookworm

# The CPU build of torch. An empty value takes PyPI's, which has CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /src
# A layer of its own, because it is large and seldom changes.
COPY constraints.txt ./
RUN pip install --no-deps --constraint constraints.txt ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch
COPY pyproject.toml README.md LICENSE ./
COPY foilsmith foilsmith
RUN pip install --constraint constraints.txt ".[all]"

# New volumes take their owner from these folders.
RUN useradd --create-home --uid 10001 foilsmith && install -d -o foilsmith -g foilsmith -m 700 /data /models
USER 10001
WORKDIR /home/foilsmith
ENV FOILSMITH_HOME=/data HF_HOME=/models FOILSMITH_LISTEN_HOST=0.0.0.0 PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["foilsmith", "serve"]
