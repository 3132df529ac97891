# The full image has the C++ compiler that pycld2 needs.
FROM python:3.14 AS build
COPY . /src
RUN python -m venv /opt/tonfall \
  && /opt/tonfall/bin/pip install --no-cache-dir --constraint /src/requirements.lock /src

FROM python:3.14-slim
COPY --from=build /opt/tonfall /opt/tonfall
RUN useradd --uid 10001 --create-home tonfall
USER 10001
WORKDIR /home/tonfall
# Published ports and probes reach the container from outside its own loopback.
ENV PATH=/opt/tonfall/bin:$PATH TONFALL_HTTP_HOST=0.0.0.0
EXPOSE 6066
HEALTHCHECK --interval=15s --start-period=30s \
  CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:6066/healthz', timeout=5)"]
ENTRYPOINT ["tonfall"]
CMD ["worker"]
