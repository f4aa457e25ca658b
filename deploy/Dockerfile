# Untested: this image has not been built yet. From the project's root:
#   docker build -f deploy/Dockerfile -t myna .
FROM python:3.12-slim

RUN pip install --no-cache-dir "torch==2.13.*" --index-url https://download.pytorch.org/whl/cpu

# Named one by one, so that a config.toml with the token cannot end up in the image.
COPY pyproject.toml README.md LICENSE /src/
COPY bot /src/bot
COPY nlp /src/nlp
COPY storage /src/storage
COPY deploy/entrypoint.sh /entrypoint.sh
RUN sed -i 's/\r$//' /entrypoint.sh \
    && pip install --no-cache-dir "/src[train]" \
    && useradd --system --create-home myna \
    && install -d -o myna -m 700 /data /key

USER myna
WORKDIR /data
ENV MYNA_HOME=/data MYNA_STORAGE__KEY_FILE=/key/key MYNA_TELEGRAM__WEBHOOK_HOST=0.0.0.0
ENTRYPOINT ["sh", "/entrypoint.sh"]
CMD ["run"]
