# From the repository's root:
#   mvn -Dquick -DskipTests -pl server -am package
#   docker build -f deploy/docker/Dockerfile -t skipcast .
FROM eclipse-temurin:21-jre

RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/skipcast --shell /usr/sbin/nologin skipcast \
    && install -d -o skipcast -g skipcast /var/lib/skipcast
COPY deploy/archive/skipcast /opt/skipcast/bin/skipcast
COPY server/target/skipcast.jar /opt/skipcast/lib/skipcast.jar

# Half of the memory is left for network buffers, threads and the page cache.
ENV PATH=/opt/skipcast/bin:$PATH \
    JAVA_OPTS=-XX:MaxRAMPercentage=50 \
    SKIPCAST_BIND=0.0.0.0 \
    SKIPCAST_DATA_DIR=/var/lib/skipcast \
    SKIPCAST_PLUGINS__DIR=/opt/skipcast/plugins

USER 10001:10001
WORKDIR /var/lib/skipcast
VOLUME /var/lib/skipcast
EXPOSE 1883 8083 8080 5701 5801

HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /health/ready HTTP/1.0\\r\\n\\r\\n' >&3 && head -n 1 <&3 | grep -q ' 200 '"]
ENTRYPOINT ["skipcast"]
CMD ["serve"]
