FROM python:3.12-slim
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt && useradd --create-home oracle
COPY app.py .
COPY .streamlit .streamlit
COPY oracle_core oracle_core
COPY oracle_ui oracle_ui
COPY pages pages
USER oracle
EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import os, urllib.request as r; r.urlopen('http://127.0.0.1:8501' + os.path.join('/', os.getenv('STREAMLIT_SERVER_BASE_URL_PATH', ''), '_stcore/health'), timeout=5)"]
CMD ["python", "-m", "oracle_ui.cli", "--server.address=0.0.0.0", "--server.headless=true"]
