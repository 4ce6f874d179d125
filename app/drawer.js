// In a narrow window the pages are listed in a drawer, which would go on hiding the one picked.
if (!window.sdaClosesDrawer) {
  window.sdaClosesDrawer = true;
  const close = () => {
    const drawer = document.querySelector('[data-testid="stSidebar"][data-collapsed="false"]');
    drawer?.querySelector('[data-testid="stSidebarCollapseButton"] button').click();
  };
  window.addEventListener("click", (event) => {
    if (event.target.closest?.('[data-testid="stSidebarNavLink"]')) setTimeout(close, 100);
  }, true);
}
