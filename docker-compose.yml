# Elasticsearch for samesense, reachable from this machine only. See docs/elasticsearch.md.
#
#   export SAMESENSE_USER=elastic SAMESENSE_PASSWORD=...
#   docker compose up --wait                                    one node, on port 9200
#   docker compose --profile three-nodes up --wait es1 es2 es3  three nodes, on ports 9201-9203

name: samesense

x-image: &image docker.elastic.co/elasticsearch/elasticsearch:9.5.4

x-environment: &environment
  ELASTIC_PASSWORD: ${SAMESENSE_PASSWORD:?Set SAMESENSE_PASSWORD to a password of 6 or more characters}
  ES_JAVA_OPTS: -Xms${SAMESENSE_HEAP:-2g} -Xmx${SAMESENSE_HEAP:-2g}
  xpack.security.enabled: "true"
  xpack.security.http.ssl.enabled: "false" # the ports are bound to loopback
  xpack.ml.enabled: "false"

x-node: &node
  image: *image
  restart: unless-stopped
  healthcheck:
    test:
      - CMD-SHELL
      - curl -fsS -u "elastic:$$ELASTIC_PASSWORD" "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=4s"
    interval: 5s
    timeout: 10s
    retries: 60

x-member: &member
  <<: *node
  profiles: [three-nodes]
  depends_on:
    certificates:
      condition: service_completed_successfully

# With security on, nodes must talk to each other over TLS.
x-member-environment: &member-environment
  <<: *environment
  cluster.name: samesense
  discovery.seed_hosts: es1,es2,es3
  cluster.initial_master_nodes: es1,es2,es3
  xpack.security.transport.ssl.enabled: "true"
  xpack.security.transport.ssl.verification_mode: certificate
  xpack.security.transport.ssl.key: certs/node/node.key
  xpack.security.transport.ssl.certificate: certs/node/node.crt
  xpack.security.transport.ssl.certificate_authorities: certs/ca/ca.crt

services:
  elasticsearch:
    <<: *node
    environment:
      <<: *environment
      discovery.type: single-node
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["data:/usr/share/elasticsearch/data"]

  certificates:
    image: *image
    profiles: [three-nodes]
    user: "0"
    volumes: ["certs:/certs"]
    entrypoint: [bash, -ec]
    command:
      - |
        [ -f /certs/ready ] && exit 0
        rm -rf /certs/*
        bin/elasticsearch-certutil ca --silent --pem --out /certs/ca.zip
        unzip -q /certs/ca.zip -d /certs
        bin/elasticsearch-certutil cert --silent --pem --name node --out /certs/node.zip \
          --ca-cert /certs/ca/ca.crt --ca-key /certs/ca/ca.key
        unzip -q /certs/node.zip -d /certs
        chown -R 1000:0 /certs
        touch /certs/ready

  es1:
    <<: *member
    environment:
      <<: *member-environment
      node.name: es1
    ports: ["127.0.0.1:9201:9200"]
    volumes: ["data1:/usr/share/elasticsearch/data", "certs:/usr/share/elasticsearch/config/certs:ro"]

  es2:
    <<: *member
    environment:
      <<: *member-environment
      node.name: es2
    ports: ["127.0.0.1:9202:9200"]
    volumes: ["data2:/usr/share/elasticsearch/data", "certs:/usr/share/elasticsearch/config/certs:ro"]

  es3:
    <<: *member
    environment:
      <<: *member-environment
      node.name: es3
    ports: ["127.0.0.1:9203:9200"]
    volumes: ["data3:/usr/share/elasticsearch/data", "certs:/usr/share/elasticsearch/config/certs:ro"]

volumes:
  certs:
  data:
  data1:
  data2:
  data3:
