# Debian rather than Alpine: the embedded engine's prebuilt binary is tested with glibc.
FROM node:22-bookworm-slim AS build
WORKDIR /build
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund
RUN npm run build
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund
RUN rm -r src scripts console

FROM node:22-bookworm-slim
WORKDIR /app
# The program stays root's, so the server cannot change it.
COPY --from=build /build .
RUN install -d -o 1000 -g 1000 -m 700 /data
ENV INQUEST_HOME=/data INQUEST_HTTP_HOST=0.0.0.0 INQUEST_HTTP_PORT=8000
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.INQUEST_HTTP_PORT + '/healthz').then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["node", "/app/dist/inquest.js"]
CMD ["serve", "--http", "--allowed-host", "localhost"]
