# From the root of the checkout: docker build --file docker/Dockerfile --tag freshet .
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --quiet -Dquick -Dmaven.test.skip --projects modules/packaging --also-make package \
    && mkdir /opt/freshet \
    && tar -xzf modules/packaging/target/freshet-*.tar.gz -C /opt/freshet --strip-components 1

# Not Alpine: views that order text need glibc's collations.
FROM eclipse-temurin:25-jre-noble
COPY --from=build /opt/freshet /opt/freshet
RUN groupadd --gid 10001 freshet \
    && useradd --uid 10001 --gid freshet --no-log-init --home-dir /var/lib/freshet --shell /usr/sbin/nologin freshet \
    && install -d -o freshet -g freshet /var/lib/freshet /opt/freshet/cache \
    && install -d /etc/freshet \
    && ln -s /opt/freshet/bin/freshet /usr/local/bin/freshet

USER 10001:10001
RUN /opt/freshet/libexec/archive-classes || echo "The image will start without a class archive."

# Mount freshet.yaml and views.sql here. The address is off loopback, so set FRESHET_HTTP_TOKEN.
WORKDIR /etc/freshet
ENV FRESHET_DATA_DIR=/var/lib/freshet FRESHET_HTTP=0.0.0.0:7710
VOLUME /var/lib/freshet
EXPOSE 7710

# For Docker alone: Kubernetes has its own probes. Java's image may lack curl.
HEALTHCHECK --interval=10s --start-period=2m CMD ["bash", "-c", \
    "exec 3<>/dev/tcp/127.0.0.1/7710 && printf 'GET /readyz HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' >&3 && grep -q '^HTTP/1.. 200' <&3"]

ENTRYPOINT ["freshet"]
CMD ["run"]
