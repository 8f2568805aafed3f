# The full image has the compiler that better-sqlite3 needs when no prebuilt binary can be downloaded.
FROM node:22.22.0-bookworm AS build
WORKDIR /app
COPY . .
# `npm ci` also builds.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22.22.0-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN chmod +x dist/bundle/tfledger.js dist/bundle/tfledger-engine.js \
  && ln -s /app/dist/bundle/tfledger-engine.js /usr/local/bin/tfledger-engine \
  && ln -s /app/dist/bundle/tfledger.js /usr/local/bin/tfledger \
  && install -d -o node -g node -m 0700 /data

ENV NODE_ENV=production TFLEDGER_DATA=/data
USER 1000:1000
VOLUME /data
EXPOSE 7780
# The server's certificate, if it has one, is not for the loopback address.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "const scheme = process.env.TFLEDGER_TLS_CERT_FILE ? 'https' : 'http'; require(scheme).get(scheme + '://127.0.0.1:7780/healthz', { rejectUnauthorized: false }, (r) => process.exit(r.statusCode === 200 ? 0 : 1))"]
ENTRYPOINT ["tfledger"]
CMD ["serve", "--host", "0.0.0.0"]
