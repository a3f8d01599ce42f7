# Untested: no Docker engine has built this.
# docker run -p 127.0.0.1:8000:8000 -e KGTAX_TOKEN -v kgtax:/data -v "$PWD/examples:/examples:ro" kgtax \
#   serve /examples/taxonomy.ttl --host 0.0.0.0 --store store
FROM python:3.14-slim
RUN apt-get update && apt-get install -y --no-install-recommends g++ libgomp1 && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir torch --index-url https://download.pytorch.org/whl/cpu
COPY . /source
RUN pip install --no-cache-dir /source && useradd --create-home --home-dir /data kgtax
USER kgtax
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["kgtax"]
