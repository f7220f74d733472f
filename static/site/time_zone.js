// Sends the browser's time zone in a cookie, since the daily puzzle changes at the player's own midnight.

const COOKIE_NAME = "eleusis_time_zone";
const COOKIE_MAX_AGE = 365 * 24 * 3600;

const readCookie = () => document.cookie.match(`(?:^|; )${COOKIE_NAME}=([^;]*)`)?.[1];

const previousZone = readCookie() ?? "UTC";
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
const secure = location.protocol === "https:" ? "; secure" : "";
document.cookie = `${COOKIE_NAME}=${timeZone ?? "UTC"}; max-age=${COOKIE_MAX_AGE}; path=/; samesite=lax${secure}`;

// A page that depends on the date has it in data-today. If it was rendered for another zone's date, it is reloaded.
// The cookie changes only once, so a wrong clock or blocked cookies cannot cause a loop.
const renderedDate = document.querySelector("[data-today]")?.dataset.today;
const now = new Date();
const localDate = new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
if (renderedDate && renderedDate !== localDate && (readCookie() ?? "UTC") !== previousZone) location.reload();
