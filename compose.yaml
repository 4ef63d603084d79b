# `docker compose up --detach` serves on port 8050. The settings are listed in docs/hosting.md.
services:
  workbench:
    build: .
    ports:
      - "8050:8050"
    environment: # taken from your shell or a .env file when set there
      - PCA_PASSWORD
      - PCA_URL_PREFIX
      - PCA_MAX_UPLOAD_MB
      - PCA_MAX_CELLS
      - PCA_DISK_QUOTA_MB
      - PCA_CACHE_MB
      - PCA_EXPIRY_HOURS
      - PCA_HEAVY_JOBS
    volumes:
      - data:/data
    read_only: true
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped

volumes:
  data:
