FROM python:3.14-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

COPY . /src
RUN pip install --constraint /src/constraints.txt "/src[yahoo]" \
    && useradd --create-home tickertone

USER tickertone
# A tickertone.toml mounted in this folder is read.
WORKDIR /home/tickertone
ENTRYPOINT ["tickertone"]
CMD ["worker"]
