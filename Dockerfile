FROM python:3.12-slim
WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint requirements.lock ".[signin]" \
    && useradd --create-home evenhand \
    && install --directory --owner evenhand /workspace
USER evenhand
WORKDIR /home/evenhand
ENV EVENHAND_HOME=/workspace STREAMLIT_SERVER_HEADLESS=true
VOLUME /workspace
EXPOSE 8501
CMD ["evenhand", "serve", "--host", "0.0.0.0", "--port", "8501"]
